// Videos are encoded by ffmpeg, which reads raw pictures from a pipe. No shell sees the file's name.
#include "client/app/film/picture_sink.hpp"
#include "shared/platform/child_process.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/input_guard.hpp"
#include "shared/platform/signals.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

using FfmpegOptions = std::vector<std::string>;

struct VideoFormat {
    std::string_view extension;
    bool holds_alpha;
    FfmpegOptions options;
    bool needs_palette = false; ///< then `options` make the lossless film that the palette is chosen from
};

/// Left alone, ffmpeg converts by BT.601 and writes no tag, and players take such a film for BT.709.
FfmpegOptions as_bt709(const std::string& first_filters, const std::string& pixel_format,
                       FfmpegOptions options) {
    options.insert(
        options.end(),
        {"-vf",
         first_filters + "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=" +
             pixel_format + ",setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv",
         "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"});
    return options;
}

const VideoFormat* format_of(const fs::path& path) {
    static const std::vector<VideoFormat> formats{
        {".gif", true, {"-c:v", "ffv1", "-pix_fmt", "bgra", "-f", "nut"}, true},
        // Players want colour at half size, which takes sides of even length.
        {".mp4", false,
         as_bt709("pad=ceil(iw/2)*2:ceil(ih/2)*2,", "yuv420p", {"-crf", "18", "-movflags", "+faststart"})},
        {".mov", true, as_bt709("", "yuva444p10le", {"-c:v", "prores_ks", "-profile:v", "4444"})}};
    const auto found = std::ranges::find_if(
        formats, [&](const VideoFormat& format) { return has_extension(path, format.extension); });
    return found == formats.end() ? nullptr : &*found;
}

/// A hidden file beside the output, which is removed unless it has been renamed.
struct StagedFile {
    explicit StagedFile(const fs::path& output) : path(staged_beside(output)) {}
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;
    ~StagedFile() {
        std::error_code absent;
        fs::remove(path, absent);
    }

    /// So that no name is taken for an option or a URL.
    [[nodiscard]] std::string url() const { return "file:" + path.string(); }

    fs::path path;
};

class Video : public PictureSink {
public:
    explicit Video(const SinkSettings& settings)
        : where_(Location::of_file(settings.path.string())), path_(settings.path), format_(*format_of(path_)),
          film_(path_) {
        refuse_input(path_);
        if (settings.has_alpha && !format_.holds_alpha) {
            throw Error(where_, "this kind of file has no transparency; write a .mov, or PNG files");
        }
        FfmpegOptions words{"-f",
                            "rawvideo",
                            "-pixel_format",
                            "rgba",
                            "-video_size",
                            fmt::format("{}x{}", settings.width, settings.height),
                            "-framerate",
                            fmt::format("{}", settings.frame_rate),
                            "-i",
                            "pipe:0"};
        words.insert(words.end(), format_.options.begin(), format_.options.end());
        start(std::move(words), film_);
    }

    void add(const Image& picture) override {
        if (!ffmpeg_->input().write_all(picture.pixels)) {
            fail();
        }
    }

    void finish() override {
        await();
        if (!format_.needs_palette) {
            publish(film_);
            return;
        }
        // The palette depends on every frame. In one pass, ffmpeg would keep them all in memory.
        const StagedFile palette(path_);
        start({"-f", "nut", "-i", film_.url(), "-vf", "palettegen", "-c:v", "rawvideo", "-f", "nut"},
              palette);
        await();
        // An ordered dither stands still from frame to frame, so a GIF stays small.
        const StagedFile gif(path_);
        start({"-f", "nut", "-i", film_.url(), "-f", "nut", "-i", palette.url(), "-lavfi",
               "paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle"},
              gif);
        await();
        publish(gif);
    }

private:
    void start(FfmpegOptions words, const StagedFile& output) try {
        words.insert(words.begin(), {"ffmpeg", "-loglevel", "error", "-y"});
        words.push_back(output.url());
        PipeEnds input = open_pipe();
        if (!input.writer) {
            throw Error(where_, "cannot open a pipe to ffmpeg: " + std::generic_category().message(errno));
        }
        ignore_broken_pipes(); // in case ffmpeg gives up
        ffmpeg_ = std::make_unique<ChildProcess>(std::move(words), std::move(input));
    } catch (const std::system_error& error) {
        throw Error(where_, "cannot run ffmpeg, which writes videos (" + error.code().message() +
                                "); install it, or write PNG files");
    }

    void await() {
        if (!ffmpeg_->finish()) {
            fail();
        }
    }

    void publish(const StagedFile& file) const {
        refuse_input(path_); // again, for what has been read meanwhile
        publish_staged(file.path, path_);
    }

    [[noreturn]] void fail() const { throw Error(where_, "ffmpeg could not write it"); }

    Location where_;
    fs::path path_;
    const VideoFormat& format_;
    StagedFile film_;
    std::unique_ptr<ChildProcess> ffmpeg_; ///< last, so that it has ended before its file is removed
};

} // namespace

bool is_video(const std::filesystem::path& path) {
    return format_of(path) != nullptr;
}

std::unique_ptr<PictureSink> open_video(const SinkSettings& settings) {
    return std::make_unique<Video>(settings);
}

} // namespace sparkwire
