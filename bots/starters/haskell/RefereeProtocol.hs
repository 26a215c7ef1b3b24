{-# LANGUAGE OverloadedStrings #-}

-- | Talks to the referee. You should not need to change this file.
module RefereeProtocol (Info (..), Move, Turn (..), play, playOnly, takeStdout) where

import Control.Exception (evaluate)
import Control.Monad (unless, void)
import Data.Bits (shiftR, xor)
import Data.ByteString.Char8 (ByteString)
import qualified Data.ByteString.Char8 as B
import Data.Char (isSpace, ord)
import Data.IORef (modifyIORef', newIORef, readIORef)
import Data.List (intercalate)
import Data.Maybe (fromMaybe, mapMaybe)
import Data.Word (Word64)
import GHC.IO.Encoding (setForeignEncoding)
import GHC.IO.Handle (hDuplicate, hDuplicateTo)
import System.CPUTime (getCPUTime)
import System.IO
import System.IO.Unsafe (unsafePerformIO)
import Text.Printf (printf)

-- | @[row, col]@ in the two main games.
type Move = [Int]

-- | What 'setInfo' can note about a move.
data Info = Number !Double | Text String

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
    random :: [Double],
    -- | The budget, less the CPU time that the whole bot has used since its previous answer.
    timeLeftMs :: IO Double,
    -- | Notes something about this move under a name, for the log and the replay.
    setInfo :: String -> Info -> IO ()
  }

-- | Plays games until the referee closes stdin, each from the given first state. The first function
-- gets a game's name, rows and columns, and may give a reason to decline it.
play :: (String -> Int -> Int -> Maybe String) -> state -> (state -> Turn -> IO (Move, state)) -> IO ()
play decline firstState chooseMove = takeStdout >> loop "" firstState 0
  where
    loop name state answeredAtMs = do
      done <- isEOF
      unless done $ do
        message <- fields <$> B.getLine
        case text <$> lookup "type" message of
          Just "start" -> do
            let next = B.unpack (text (field message "game"))
                size = fromMaybe 0 . number . field message
            send (greeting (decline next (size "rows") (size "cols"))) >>= loop next firstState
          Just "turn" -> do
            notes <- newIORef []
            let note key value = modifyIORef' notes (\old -> filter ((/= key) . fst) old ++ [(key, value)])
            (move, nextState) <- chooseMove state (readTurn name message answeredAtMs note)
            info <- readIORef notes
            send (answer move info) >>= loop name nextState
          _ -> loop name state answeredAtMs

-- | Plays with a pure strategy, and declines every game other than the one named.
playOnly :: String -> state -> (state -> Turn -> (Move, state)) -> IO ()
playOnly only firstState chooseMove = play decline firstState (\state -> pure . chooseMove state)
  where
    decline name _ _ = if name == only then Nothing else Just ("it plays only " ++ only)

-- | Answers the referee, and gives the CPU time from which the next move is charged.
send :: String -> IO Double
send reply = do
  -- A lazy strategy runs here, so an exception comes before any of the line is written.
  line <- evaluate (B.pack reply)
  nowMs <- cpuMs
  B.hPutStrLn referee line
  hFlush referee
  pure nowMs

-- | The CPU time of all threads.
cpuMs :: IO Double
cpuMs = (/ 1e9) . fromIntegral <$> getCPUTime

greeting :: Maybe String -> String
greeting (Just reason) = "{\"type\":\"unsupported\",\"detail\":" ++ quote reason ++ "}"
greeting Nothing = "{\"type\":\"ready\",\"reuse\":true}"

answer :: Move -> [(String, Info)] -> String
answer move info = "{\"type\":\"move\",\"move\":" ++ show move ++ infoField ++ "}"
  where
    infoField = if null info then "" else ",\"info\":{" ++ intercalate "," (map pair info) ++ "}"
    pair (name, value) = quote name ++ ":" ++ json value
    json (Text string) = quote string
    json (Number x)
      | isNaN x || isInfinite x = "null"
      | abs x < 1e15 && x == fromInteger (round x) = show (round x :: Integer)
      | otherwise = show x

-- | A JSON string, in ASCII.
quote :: String -> String
quote string = "\"" ++ concatMap escape string ++ "\""
  where
    escape :: Char -> String
    escape c
      | c > '\xffff' = let (high, low) = (ord c - 0x10000) `divMod` 0x400 in unit (0xd800 + high) ++ unit (0xdc00 + low)
      | c < ' ' || c > '~' || c == '"' || c == '\\' = unit (ord c)
      | otherwise = [c]
    unit :: Int -> String
    unit = printf "\\u%04x"

-- | Any other text on stdout would forfeit the game, so from now on it is sent to stderr.
takeStdout :: IO ()
takeStdout = void (evaluate referee)

-- | The pipe to the referee, which is set aside once, when it is first needed. All other output is
-- UTF-8, because the C locale would drop what is not ASCII from traces and error messages.
referee :: Handle
referee = unsafePerformIO $ do
  original <- hDuplicate stdout
  encoding <- mkTextEncoding "UTF-8//IGNORE"
  setForeignEncoding encoding
  hDuplicateTo stderr stdout
  mapM_ (`hSetEncoding` encoding) [stdout, stderr]
  pure original
{-# NOINLINE referee #-}

readTurn :: String -> [(ByteString, ByteString)] -> Double -> (String -> Info -> IO ()) -> Turn
readTurn name message answeredAtMs note =
  Turn
    { game = name,
      board = matrix (field message "board"),
      player = required message "player",
      legal = matrix (field message "legal"),
      budgetMs = budget,
      random = randomStream (fromIntegral (required message "seed")),
      timeLeftMs = (\nowMs -> maybe (1 / 0) fromIntegral budget - (nowMs - answeredAtMs)) <$> cpuMs,
      setInfo = note
    }
  where
    budget = number (field message "budget_ms")

field :: [(ByteString, ByteString)] -> ByteString -> ByteString
field message key = fromMaybe "" (lookup key message)

required :: [(ByteString, ByteString)] -> ByteString -> Int
required message key = fromMaybe (error ("the message has no " ++ show key)) (number (field message key))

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
