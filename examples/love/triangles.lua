-- Turns a draw list's sprites into triangles, and draws them a run at a time.
local ffi = require("ffi")
local C = require("sparkwire").C

local capacity = 3 * 4096
local format = {
    { "VertexPosition", "float", 3 },
    { "VertexTexCoord", "float", 2 },
    { "VertexCell", "float", 4 },
    { "VertexLight", "float", 2 },
    { "VertexColor", "byte", 4 },
}
ffi.cdef("typedef struct { float at[3], u, v, cell[4], light, lamps; uint8_t color[4]; } corner;")
local corner_bytes = ffi.sizeof("corner") --[[@as integer]]

local mesh = love.graphics.newMesh(format, capacity, "triangles", "stream")
local data = love.data.newByteData(capacity * corner_bytes)
local corners = ffi.cast("corner*", data:getFFIPointer())
local count = 0

local triangles = {}

---Draws what has been added.
function triangles.flush()
    if count > 0 then
        mesh:setVertices(data, 1, count)
        mesh:setDrawRange(1, count)
        love.graphics.draw(mesh)
        count = 0
    end
end

---For what is added from now on.
---@param texture love.Image
function triangles.use(texture)
    triangles.flush()
    mesh:setTexture(texture)
end

---Adds the corner that lies at (x, y, z) along a sprite's axes.
---@param sprite any
---@param x number
---@param y number
---@param z number
---@return any corner whose texture coordinates and colour are still to be set
local function add_corner(sprite, x, y, z)
    local corner, axes = corners[count], sprite.axes
    count = count + 1
    for i = 0, 2 do
        corner.at[i] = sprite.position[i] + x * axes[0][i] + y * axes[1][i] + z * axes[2][i]
    end
    corner.light, corner.lamps = sprite.light / 65535, 1 - sprite.glow / 65535
    return corner
end

local quad = { { -0.5, -0.5 }, { 0.5, -0.5 }, { -0.5, 0.5 }, { -0.5, 0.5 }, { 0.5, -0.5 }, { 0.5, 0.5 } }

---@param sprite any
---@param width integer of its texture
---@param height integer
function triangles.add_quad(sprite, width, height)
    if count + #quad > capacity then
        triangles.flush()
    end
    local uv = sprite.uv
    local u, v = uv[0] + uv[2] / 2, uv[1] + uv[3] / 2
    -- Sampling stays half a texel inside a flipbook's cell, so that its neighbours do not show.
    local across = math.max(math.abs(uv[2]) - 1 / width, 0) / 2
    local down = math.max(math.abs(uv[3]) - 1 / height, 0) / 2
    for _, point in ipairs(quad) do
        local x, y = point[1], point[2]
        local corner = add_corner(sprite, x, y, x * y)
        corner.u, corner.v = u + x * uv[2], v - y * uv[3]
        corner.cell[0], corner.cell[1], corner.cell[2], corner.cell[3] = u - across, v - down, u + across, v + down
        ffi.copy(corner.color, x < 0 and sprite.color or sprite.end_color, 4)
    end
end

---The unit normal of an anticlockwise triangle.
---@param a any
---@param b any
---@param c any
---@return number x, number y, number z
local function normal_of(a, b, c)
    local px, py, pz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    local qx, qy, qz = c[0] - a[0], c[1] - a[1], c[2] - a[2]
    local x, y, z = py * qz - pz * qy, pz * qx - px * qz, px * qy - py * qx
    local length = math.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length
end

---A mesh has no texture coordinates. A face takes them from the axis that it turns to most.
---@param at any
---@param x number the face's normal
---@param y number
---@param z number
---@return number u, number v
local function projected(at, x, y, z)
    if math.abs(y) >= math.max(math.abs(x), math.abs(z)) then
        return at[0], at[2]
    elseif math.abs(x) > math.abs(z) then
        return x > 0 and -at[2] or at[2], -at[1]
    end
    return z > 0 and at[0] or -at[0], -at[1]
end

---@param sprite any
---@param face any three vertices
---@param is_shaded boolean
local function add_face(sprite, face, is_shaded)
    local first = corners + count
    local own_x, own_y, own_z = normal_of(face[0].position, face[1].position, face[2].position)
    for i = 0, 2 do
        local at = face[i].position
        local corner = add_corner(sprite, at[0], at[1], at[2])
        corner.u, corner.v = projected(at, own_x, own_y, own_z)
        for part = 0, 3 do
            corner.cell[part] = part < 2 and -1e9 or 1e9
            corner.color[part] = sprite.color[part] * face[i].color[part] / 255
        end
    end
    local x, y, z = normal_of(first[0].at, first[1].at, first[2].at)
    if x * first.at[0] + y * first.at[1] + z * first.at[2] >= 0 then
        count = count - 3 -- it turns away from the eye
    elseif is_shaded then
        for i = 0, 2 do
            first[i].light = first[i].light * (0.72 + 0.1 * x + 0.28 * y + 0.16 * z)
        end
    end
end

---@param sprite any
---@param material any
function triangles.add_mesh(sprite, material)
    for first = 0, tonumber(material.vertex_count) - 3, 3 do
        if count + 3 > capacity then
            triangles.flush()
        end
        add_face(sprite, material.mesh + first, material.shading == C.SPARKWIRE_SHADING_FACES)
    end
end

return triangles
