---@param config table
function love.conf(config)
    config.version = "11.4"
    config.window.title = "Sparkwire in LÖVE"
    config.window.width = 960
    config.window.height = 540
    config.window.depth = 24
    config.modules.audio = false
end
