{-# LANGUAGE OverloadedStrings #-}

-- | Talks to the referee. You should not need to change this file.
module RefereeProtocol (Move, Turn (..), play, playOnly) where

import Control.Exception (evaluate)
import Control.Monad (unless)
import Data.Bits (shiftR, xor)
import Data.ByteString.Char8 (ByteString)
import qualified Data.ByteString.Char8 as B
import Data.Char (isSpace)
import Data.Maybe (fromMaybe, mapMaybe)
import Data.Word (Word64)
import GHC.IO.Encoding (setForeignEncoding)
import GHC.IO.Handle (hDuplicate, hDuplicateTo)
import System.IO

-- | @[row, col]@ in the two main games.
type Move = [Int]

-- | What a bot knows when it is to move.
data Turn = Turn
  { -- | "chain-reaction", "domineering", ...
    game :: String,
    -- | A list of rows. 0 is empty, and otherwise the sign is the owner.
    board :: [[Int]],
    -- | You: 1 or -1.
    player :: Int,
    -- | The moves that you may make.
    legal :: [Move],
    -- | The CPU time that this move may take, if there is a clock.
    budgetMs :: Maybe Int,
    -- | An infinite list of numbers in [0, 1). The same seed gives the same ones.
    random :: [Double]
  }

-- | Plays games until the referee closes stdin, each from the given first state.
play :: state -> (state -> Turn -> (Move, state)) -> IO ()
play = serve Nothing

-- | As 'play', but declines every game other than the one named.
playOnly :: String -> state -> (state -> Turn -> (Move, state)) -> IO ()
playOnly = serve . Just

serve :: Maybe String -> state -> (state -> Turn -> (Move, state)) -> IO ()
serve only firstState chooseMove = do
  referee <- takeStdout
  let send reply = do
        -- The strategy runs here, so an exception comes before any of the line is written.
        line <- evaluate (B.pack reply)
        B.hPutStrLn referee line
        hFlush referee
      loop name state = do
        done <- isEOF
        unless done $ do
          message <- fields <$> B.getLine
          case text <$> lookup "type" message of
            Just "start" -> do
              let next = maybe "" (B.unpack . text) (lookup "game" message)
              send (greeting only next)
              loop next firstState
            Just "turn" -> do
              let (move, nextState) = chooseMove state (readTurn name message)
              send ("{\"type\":\"move\",\"move\":" ++ show move ++ "}")
              loop name nextState
            _ -> loop name state
  loop "" firstState

greeting :: Maybe String -> String -> String
greeting (Just only) name
  | name /= only = "{\"type\":\"unsupported\",\"detail\":" ++ show ("it plays only " ++ only) ++ "}"
greeting _ _ = "{\"type\":\"ready\",\"reuse\":true}"

-- | Any other text on stdout would forfeit the game, so it is sent to stderr. All of it is UTF-8,
-- because the C locale would drop what is not ASCII from traces and error messages.
takeStdout :: IO Handle
takeStdout = do
  referee <- hDuplicate stdout
  encoding <- mkTextEncoding "UTF-8//IGNORE"
  setForeignEncoding encoding
  hDuplicateTo stderr stdout
  mapM_ (`hSetEncoding` encoding) [stdout, stderr]
  pure referee

readTurn :: String -> [(ByteString, ByteString)] -> Turn
readTurn name message =
  Turn
    { game = name,
      board = matrix (field "board"),
      player = required "player",
      legal = matrix (field "legal"),
      budgetMs = number (field "budget_ms"),
      random = randomStream (fromIntegral (required "seed"))
    }
  where
    field key = fromMaybe "" (lookup key message)
    required key = fromMaybe (error ("the turn has no " ++ show key)) (number (field key))

-- | SplitMix64: the numbers that the referee would send, without asking for them.
randomStream :: Word64 -> [Double]
randomStream seed = state `seq` (fromIntegral (mixed `shiftR` 11) / 9007199254740992 : randomStream state)
  where
    state = seed + 0x9e3779b97f4a7c15
    mixed = stir 31 (stir 27 (stir 30 state * 0xbf58476d1ce4e5b9) * 0x94d049bb133111eb)
    stir bits z = z `xor` (z `shiftR` bits)

-- | The names of a JSON object's own fields, each with the JSON text of its value.
fields :: ByteString -> [(ByteString, ByteString)]
fields = pairs . pieces . B.drop 1 . B.dropWhile (/= '{')
  where
    pairs (name : value : rest) = (text name, value) : pairs rest
    pairs _ = []
    pieces json
      | B.null json = []
      | otherwise = let (piece, rest) = B.splitAt (valueLength json) json in piece : pieces (B.drop 1 rest)

-- | The length of the name or value with which the text begins.
valueLength :: ByteString -> Int
valueLength json = outside (0 :: Int) 0
  where
    outside depth at
      | at >= B.length json = at
      | otherwise = case B.index json at of
          '"' -> quoted depth (at + 1)
          c
            | depth == 0 && c `B.elem` ":,}" -> at
            | c == '{' || c == '[' -> outside (depth + 1) (at + 1)
            | c == '}' || c == ']' -> outside (depth - 1) (at + 1)
            | otherwise -> outside depth (at + 1)
    quoted depth at
      | at >= B.length json = at
      | otherwise = case B.index json at of
          '"' -> outside depth (at + 1)
          '\\' -> quoted depth (at + 2)
          _ -> quoted depth (at + 1)

-- | What stands between the quotes of a string.
text :: ByteString -> ByteString
text = B.intercalate "\"" . drop 1 . init . B.split '"' . B.cons ' '

number :: ByteString -> Maybe Int
number = fmap fst . B.readInt . B.dropWhile isSpace

-- | An array of arrays of integers.
matrix :: ByteString -> [[Int]]
matrix = map (mapMaybe number . B.split ',') . drop 2 . B.split '['
