module Exercise08 where

import Data.Hashable (hash)
import qualified Data.HashSet as Set

-- | Plays the first cell that is not the opponent's.
strategyState :: (Int, Int -> [Double] -> Int -> [[Int]] -> ((Int, Int), Int))
strategyState = (0, \_ _ player board -> (minimum (Set.toList (open player board)), hash board))
  where
    open player board =
      Set.fromList [(row, col) | (row, cells) <- zip [0 ..] board, (col, cell) <- zip [0 ..] cells, cell * player >= 0]
