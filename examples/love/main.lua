-- love . [SOURCE]                 plays a source; drag to turn, scroll to zoom, click to throw sparks
-- love . SOURCE TICK PICTURE.png  saves a screenshot of one tick, over black
local Painter = require("painter")
local sparkwire = require("sparkwire")
local C = sparkwire.C

local camera = { target = { 0, 3, 0 }, yaw = 25, pitch = 15, distance = 16 }
local viewer ---@type Handle
local painter ---@type Painter
local is_playing = true

---@return any view from where the camera is on its way round the target
local function view()
    local yaw, pitch = math.rad(camera.yaw), math.rad(camera.pitch)
    local back = { math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch) }
    local eye = {}
    for i = 1, 3 do
        eye[i] = camera.target[i] + back[i] * camera.distance
    end
    return sparkwire.struct("view", {
        eye = eye,
        right = { math.cos(yaw), 0, -math.sin(yaw) },
        up = { -math.sin(yaw) * math.sin(pitch), math.cos(pitch), -math.cos(yaw) * math.sin(pitch) },
        back = back,
        aspect = love.graphics.getWidth() / love.graphics.getHeight(),
        field_of_view = 45,
        nearest = 0.1,
        blocks = 1,
    })
end

---@param tick integer
---@param path string
local function save_screenshot(tick, path)
    is_playing = false
    assert(sparkwire.check(C.sparkwire_viewer_settle(viewer, tick, 60)), "that tick never came")
    love.graphics.captureScreenshot(function(picture)
        local file = assert(io.open(path, "wb"))
        assert(file:write(picture:encode("png"):getString()))
        assert(file:close())
        love.event.quit()
    end)
end

---@param arguments string[]
function love.load(arguments)
    local source = arguments[1] or "demo"
    viewer = sparkwire.open(source)
    painter = Painter.new(viewer)
    if source == "demo" then
        camera.target[2], camera.distance = 7, 30
    end
    if arguments[2] then
        save_screenshot(math.floor(assert(tonumber(arguments[2]), "a tick is a number")), arguments[3])
    else
        love.graphics.setBackgroundColor(0.03, 0.04, 0.08)
    end
end

---@param seconds number
function love.update(seconds)
    if is_playing then
        sparkwire.check(C.sparkwire_viewer_advance(viewer, seconds))
    end
end

function love.draw()
    painter:draw(view())
end

function love.mousepressed()
    local event = sparkwire.struct("event", { at = camera.target, count = 60 })
    sparkwire.check(C.sparkwire_viewer_emit(viewer, "sparks", event))
end

---@param right number pixels
---@param down number
function love.mousemoved(_, _, right, down)
    if love.mouse.isDown(1) then
        camera.yaw = camera.yaw - right / 4
        camera.pitch = math.max(-89, math.min(camera.pitch + down / 4, 89))
    end
end

---@param notches number
function love.wheelmoved(_, notches)
    camera.distance = math.max(1, math.min(camera.distance * 0.9 ^ notches, 200))
end

function love.quit()
    sparkwire.check(C.sparkwire_release(viewer))
    return false
end

---Ends the program, where LÖVE would leave the message in a window.
---@param message string
function love.errorhandler(message)
    io.stderr:write(debug.traceback(message, 2), "\n")
    os.exit(1)
end
