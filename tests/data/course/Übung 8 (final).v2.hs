{-# LANGUAGE TupleSections #-}
-- Abgabe für Blatt 8. Last week's file began with
-- module Exercise_10 where
{- and the one before it, {- nested -} with
module Main where
-}
{-# OPTIONS_GHC -Wno-unused-imports #-}

module Exercise08
  ( strategyState, -- the one that counts
    main,
  )
where

import Data.Array (assocs, listArray)
import qualified Data.Map as Map
import Debug.Trace (trace)
import System.Random (mkStdGen, randomR)
import Test.QuickCheck (quickCheck)

-- The same name as a type of the adapter's.
newtype Turn = Turn Int

-- | Plays as @random does, and counts its moves on stderr.
strategyState :: (Turn, Turn -> [Double] -> Int -> [[Int]] -> ((Int, Int), Turn))
strategyState = (Turn 1, step)
  where
    step (Turn n) numbers player board =
      trace ("Zug " ++ show n ++ ": Glück → 🎄") (, Turn (n + 1)) (wähle numbers (legal player board))

wähle :: [Double] -> [a] -> a
wähle numbers moves = moves !! floor (head numbers * fromIntegral (length moves))

legal :: Int -> [[Int]] -> [(Int, Int)]
legal player board = Map.keys (Map.filter (\orbs -> orbs * player >= 0) (Map.fromList (assocs cells)))
  where
    cells = listArray ((0, 0), (length board - 1, length (head board) - 1)) (concat board)

main :: IO ()
main = quickCheck (\seed -> wähle [fst (randomR (0, 0.9) (mkStdGen seed))] "x" == 'x')
