-- | Your bot. Change 'chooseMove', then try it in this folder: referee play . @grandpa
--
-- Debug.Trace is safe: its text goes to stderr, which `referee play --show-stderr` shows.
module Main (main) where

import RefereeProtocol (Move, Turn (..), play)

-- | What you want to remember from one move to the next: here, the number of moves made.
type State = Int

-- | Each game begins with this.
firstState :: State
firstState = 0

-- | One of the legal moves, and the next state. RefereeProtocol.hs explains the rest of a 'Turn'.
chooseMove :: State -> Turn -> (Move, State)
chooseMove movesMade turn = (legal turn !! index, movesMade + 1)
  where
    index = floor (head (random turn) * fromIntegral (length (legal turn)))

main :: IO ()
main = play firstState chooseMove
