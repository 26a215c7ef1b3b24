-- | Makes printing safe, and then runs Main.hs. You should not need to change this file.
module Start (main) where

import qualified Main
import RefereeProtocol (takeStdout)

main :: IO ()
main = takeStdout >> Main.main
