-- | Runs a course submission that declares @module Exercise08@.
module Main (main) where

import qualified Exercise08
import RefereeProtocol (Turn (..), playOnly)

main :: IO ()
main = playOnly "chain-reaction" firstState chooseMove
  where
    (firstState, strategy) = Exercise08.strategyState
    chooseMove state turn =
      let ((row, col), nextState) = strategy state (random turn) (player turn) (board turn)
       in ([row, col], nextState)
