-- | Runs a course submission that declares @module Exercise_10@.
module Main (main) where

import qualified Exercise_10 as Course
import RefereeProtocol (Move, Turn (..), playOnly)

main :: IO ()
main = playOnly "domineering" () (\() turn -> (chooseMove turn, ()))

chooseMove :: Turn -> Move
chooseMove turn = [row, col]
  where
    (row, col) = Course.christmasAI (random turn) position
    position = Course.Game (map (map field) (board turn)) (side (player turn))
    field cell = if cell == 0 then Course.E else Course.P (side cell)
    side sign = if sign > 0 then Course.V else Course.H
