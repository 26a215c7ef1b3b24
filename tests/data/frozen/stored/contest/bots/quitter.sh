#!/usr/bin/env bash
# Resigns at once.
read -r
echo '{"type":"ready"}'
read -r
echo '{"type":"resign"}'
read -r
