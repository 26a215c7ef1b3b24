{- Domineering für Weihnachten ❄
module Exercise08 where
-}
{-# LANGUAGE LambdaCase #-}

-- | Not module Main.
module
  Exercise_10 (christmasAI, Game (..), Field (..), Player (..), prop_inRange) where

import Data.Array (listArray, (!))
import qualified Data.Set as Set
import Debug.Trace (trace)
import System.Random (mkStdGen, randoms)
import Test.QuickCheck (Property, (===))

-- No instances are derived: the adapter must need none.
data Player = V | H

data Field = P Player | E

data Game = Game [[Field]] Player

-- | Plays as @random does.
christmasAI :: [Double] -> Game -> (Int, Int)
christmasAI numbers game = trace ("Züge: " ++ show (length moves) ++ " 🎄") (pick numbers moves)
  where
    moves = legal game

pick :: [Double] -> [a] -> a
pick numbers moves = listArray (0, count - 1) moves ! floor (head numbers * fromIntegral count)
  where
    count = length moves

legal :: Game -> [(Int, Int)]
legal (Game board player) = filter ((`Set.member` free) . otherHalf player) (Set.toAscList free)
  where
    free = Set.fromList [(row, col) | (row, fields) <- zip [0 ..] board, (col, E) <- zip [0 ..] fields]
    otherHalf = \case
      V -> \(row, col) -> (row + 1, col)
      H -> \(row, col) -> (row, col + 1)

prop_inRange :: Int -> Property
prop_inRange seed = pick (map (/ 2) (randoms (mkStdGen seed))) "ab" === 'a'
