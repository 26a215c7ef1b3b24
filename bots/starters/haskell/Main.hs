-- | Your bot. Change chooseMove, and then try it in one of two ways:
-- - On a competition's site, upload the whole folder and play a practice game.
-- - If the referee is installed, run this in the folder: referee play . @grandpa
--
-- putStrLn or trace is safe anywhere. The site shows its text beside a practice game, and
-- `referee play` shows it if you add --show-stderr.
module Main (main) where

import RefereeProtocol

-- | What you want to remember from one move to the next: here, the number of moves made.
type State = Int

-- | Each game begins with this.
firstState :: State
firstState = 0

-- | One of the legal moves, and the next state. RefereeProtocol.hs explains the rest of a 'Turn'.
-- @timeLeftMs turn@ gives how much of the budget is left now. @setInfo turn "depth" (Number 3)@
-- notes a 'Number' or a 'Text' about this move, for the log and the replay.
chooseMove :: State -> Turn -> IO (Move, State)
chooseMove movesMade turn = pure (legal turn !! index, movesMade + 1)
  where
    index = floor (head (random turn) * fromIntegral (length (legal turn)))

-- | 'Nothing' to play this game on this board, or else 'Just' a text that says why you will not.
decline :: String -> Int -> Int -> Maybe String
decline _game _rows _cols = Nothing

main :: IO ()
main = play decline firstState chooseMove
