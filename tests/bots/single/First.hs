-- | Plays the first legal move, from a module that is not named Main.
module First (main) where

import Data.List (isInfixOf, stripPrefix, tails)
import Data.Maybe (mapMaybe)
import System.IO (BufferMode (LineBuffering), hSetBuffering, stdout)

main :: IO ()
main = hSetBuffering stdout LineBuffering >> interact (unlines . concatMap answers . lines)

answers :: String -> [String]
answers line
  | "\"start\"" `isInfixOf` line = ["{\"type\":\"ready\"}"]
  | otherwise = map move (mapMaybe (stripPrefix "\"legal\":[") (tails line))
  where
    move legal = "{\"type\":\"move\",\"move\":" ++ takeWhile (/= ']') legal ++ "]}"
