---@param config table
function love.conf(config)
    config.modules.window = false
    config.modules.graphics = false
    config.modules.audio = false
end
