local M = {}

local function check() end

function M.add(item) check() end -- expect: check=init.lua::check

function report(line) print(line) end

return M
