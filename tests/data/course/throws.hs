module Exercise08 where

-- | Throws only once the column is looked at, when a careless adapter has begun to write the move.
strategyState :: ((), () -> [Double] -> Int -> [[Int]] -> ((Int, Int), ()))
strategyState = ((), \state _ _ _ -> ((0, error "kein Zug übrig ☃"), state))
