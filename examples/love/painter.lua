-- Draws one viewer's draw lists in perspective, with their textures, blend modes and point lights.
local ffi = require("ffi")
local sparkwire = require("sparkwire")
local triangles = require("triangles")
local C = sparkwire.C

local most_lights = 16 -- as in sprite.glsl

---@class Painter
---@field private viewer Handle
---@field private shader love.Shader
---@field private images table<integer, love.Image> by the library's number for each texture
local Painter = {}
Painter.__index = Painter

---@param viewer Handle
---@return Painter
function Painter.new(viewer)
    return setmetatable({ viewer = viewer, shader = love.graphics.newShader("sprite.glsl"), images = {} }, Painter)
end

---@private
---@param number integer
---@return love.Image
function Painter:image(number)
    if not self.images[number] then
        local image = sparkwire.struct("image")
        if not sparkwire.check(C.sparkwire_viewer_texture(self.viewer, number, image)) then
            return self:image(0) -- white, until it arrives
        end
        local pixels = love.image.newImageData(image.width, image.height)
        ffi.copy(pixels:getFFIPointer(), image.pixels, pixels:getSize())
        self.images[number] = love.graphics.newImage(pixels, { mipmaps = true })
        self.images[number]:setWrap("repeat", "repeat")
    end
    return self.images[number]
end

---@private
---@param view any
function Painter:send_camera(view)
    local zoom = 1 / math.tan(math.rad(view.field_of_view) / 2)
    ---@param axis any
    ---@param scale number
    ---@param offset number
    ---@return number[]
    local function row(axis, scale, offset)
        return { axis[0] * scale, axis[1] * scale, axis[2] * scale, offset }
    end
    self.shader:send("camera", {
        row(view.right, zoom / view.aspect, 0),
        row(view.up, zoom, 0),
        row(view.back, -1, -2 * view.nearest),
        row(view.back, -1, 0),
    })
end

---@private
---@param list any
function Painter:send_lights(list)
    local balls, colors = {}, {}
    for i = 1, math.min(list.light_count, most_lights) do
        local light = list.lights[i - 1]
        balls[i] = { light.position[0], light.position[1], light.position[2], light.radius }
        colors[i] = { light.color[0], light.color[1], light.color[2] }
    end
    self.shader:send("light_count", #balls)
    if #balls > 0 then
        self.shader:send("light_balls", unpack(balls))
        self.shader:send("light_colors", unpack(colors))
    end
end

---Draws what has been added, and then changes material.
---@private
---@param material any
---@return integer width, integer height of its texture
function Painter:use(material)
    local image = self:image(material.texture)
    triangles.use(image)
    image:setFilter(material.smooth ~= 0 and "linear" or "nearest")
    if image:getMipmapCount() > 1 and (material.smooth ~= 0 or material.mesh ~= nil) then
        image:setMipmapFilter("linear")
    else
        image:setMipmapFilter()
    end
    self.shader:send("is_additive", material.blend == C.SPARKWIRE_BLEND_ADDITIVE)
    self.shader:send("is_solid", material.blend == C.SPARKWIRE_BLEND_CUTOUT or material.blend == C.SPARKWIRE_BLEND_OPAQUE)
    return image:getDimensions()
end

---@private
---@param list any
---@param batch any
function Painter:draw_batch(list, batch)
    love.graphics.setDepthMode("lequal", batch.pass <= C.SPARKWIRE_PASS_SOLID)
    local current, width, height = -1, 1, 1
    for i = batch.first, batch.first + batch.count - 1 do
        local sprite = list.sprites[list.order[i]]
        local material = list.materials[sprite.material]
        if sprite.material ~= current then
            current, width, height = sprite.material, self:use(material)
        end
        if material.mesh ~= nil then
            triangles.add_mesh(sprite, material)
        else
            triangles.add_quad(sprite, width, height)
        end
    end
    triangles.flush()
end

---@param view any a sparkwire_view with its `aspect`, `field_of_view` and `nearest`
function Painter:draw(view)
    local list = sparkwire.struct("draw_list")
    sparkwire.check(C.sparkwire_viewer_draw_list(self.viewer, view, list))
    love.graphics.push("all")
    love.graphics.setShader(self.shader)
    love.graphics.setBlendMode("alpha", "premultiplied")
    self:send_camera(view)
    self:send_lights(list)
    for i = 0, list.batch_count - 1 do
        self:draw_batch(list, list.batches[i])
    end
    love.graphics.pop()
end

return Painter
