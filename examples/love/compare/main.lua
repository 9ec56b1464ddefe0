-- love compare A.png B.png: fails unless the two pictures, laid over black, show the same in every tile.

local tile = 12 -- pixels
local tolerance = 6 -- the mean difference in a tile, out of 255, that filtering may cause
local fewest_lit_tiles = 200

---@param path string
---@return love.ImageData
local function load_picture(path)
    local file = assert(io.open(path, "rb"))
    local png = file:read("*a")
    file:close()
    return love.image.newImageData(love.filesystem.newFileData(png, path))
end

---@param a love.ImageData
---@param b love.ImageData
---@param left integer
---@param top integer
---@return number difference, number brightness
local function measure(a, b, left, top)
    local difference, brightness = 0.0, 0.0
    for y = top, top + tile - 1 do
        for x = left, left + tile - 1 do
            local p, q = { a:getPixel(x, y) }, { b:getPixel(x, y) }
            for i = 1, 3 do
                difference = difference + math.abs(p[i] * p[4] - q[i] * q[4])
                brightness = brightness + p[i] * p[4]
            end
        end
    end
    return difference * 255 / (3 * tile * tile), brightness * 255 / (3 * tile * tile)
end

---@param paths string[]
function love.load(paths)
    local a, b = load_picture(paths[1]), load_picture(paths[2])
    local worst, where, lit = 0.0, "", 0
    for top = 0, a:getHeight() - tile, tile do
        for left = 0, a:getWidth() - tile, tile do
            local difference, brightness = measure(a, b, left, top)
            lit = lit + (brightness > 3 * tolerance and 1 or 0)
            if difference > worst then
                worst, where = difference, left .. ", " .. top
            end
        end
    end
    print(("%d tiles are lit, and the pictures differ by at most %.1f, at %s"):format(lit, worst, where))
    love.event.quit(lit >= fewest_lit_tiles and worst <= tolerance and 0 or 1)
end

---@param message string
function love.errorhandler(message)
    io.stderr:write(message, "\n")
    os.exit(1)
end
