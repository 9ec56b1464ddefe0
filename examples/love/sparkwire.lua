-- The C API through LuaJIT's FFI. Its declarations are read from sparkwire.h, beside this file.
local ffi = require("ffi")

local header = assert(love.filesystem.read("sparkwire.h"))
ffi.cdef((header:gsub("#ifdef __cplusplus.-#endif", ""):gsub("\n#[^\n]*", "")))

---@class Sparkwire
---@field C any the library's functions and constants
local sparkwire = { C = ffi.load("libsparkwire.so.1") }

---Raises the library's message if a call has failed.
---@param result integer
---@return boolean # false for SPARKWIRE_NOTHING
function sparkwire.check(result)
    if result < 0 then
        error(ffi.string(sparkwire.C.sparkwire_error()), 2)
    end
    return result == sparkwire.C.SPARKWIRE_OK
end

---A struct with its `size` filled in.
---@param name string such as "view", for a sparkwire_view
---@param fields? table
---@return any
function sparkwire.struct(name, fields)
    local struct = ffi.new("sparkwire_" .. name, fields or {}) --[[@as any]]
    struct.size = ffi.sizeof(struct)
    return struct
end

---@alias Handle ffi.cdata*

---@param source string a server's invitation, a log, a scene script or an effect
---@return Handle viewer
function sparkwire.open(source)
    local viewer = ffi.new("sparkwire_viewer[1]")
    sparkwire.check(sparkwire.C.sparkwire_viewer_open(source, nil, viewer))
    return viewer[0]
end

return sparkwire
