// The chosen effect's values, with sliders and plots, and the buttons that save it.
#include "client/panels/panels.hpp"
#include "client/panels/widgets.hpp"

#include <fmt/core.h>
#include <imgui_stdlib.h>

#include <cmath>

namespace sparkwire {
namespace {

constexpr std::size_t most_in_a_line = 4;

/// It is made once every knob has been shown, since it replaces them all.
using Twist = std::optional<std::pair<Location, std::string>>;

/// What to write in the knob's place, if the user has changed it.
std::optional<std::string> control(const Knob& knob) {
    float number = knob.number;
    switch (knob.kind) {
    case Knob::Kind::number:
        if (ImGui::SliderFloat("##", &number, knob.least, knob.most, "%.4g") && std::isfinite(number)) {
            return fmt::format("{}", number + 0.0F);
        }
        break;
    case Knob::Kind::whole:
        if (ImGui::SliderFloat("##", &number, knob.least, knob.most, "%.0f") && std::isfinite(number)) {
            return fmt::format("{}", std::round(number) + 0.0F);
        }
        break;
    case Knob::Kind::flag:
        if (bool on = number != 0; ImGui::Checkbox("##", &on)) {
            return on ? "true" : "false";
        }
        break;
    case Knob::Kind::color:
        if (Rgba color = knob.color;
            ImGui::ColorEdit4("##", color.data(),
                              ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_AlphaBar |
                                  ImGuiColorEditFlags_AlphaPreviewHalf)) {
            return knob.spell(color);
        }
        break;
    default:
        if (std::string text = knob.text; ImGui::InputText("##", &text)) {
            return json_string(text);
        }
        hint(printable(knob.text.substr(0, 1000)));
    }
    return std::nullopt;
}

void show_control(const Knob& knob, Twist& twist) {
    if (const std::optional<std::string> token = control(knob)) {
        twist.emplace(knob.where, *token);
    }
}

void show_gradient(std::span<const Rgba> colors) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(ImGui::GetContentRegionAvail().x, em(1.6F));
    ImGui::Dummy(size);
    hint("The colour along the curve: above without its alpha, below with it");
    const float step = size.x / static_cast<float>(colors.size() - 1);
    for (const bool has_alpha : {false, true}) {
        const auto at = [&](std::size_t i) {
            return ImGui::GetColorU32(
                {colors[i][0], colors[i][1], colors[i][2], has_alpha ? colors[i][3] : 1});
        };
        const float top = corner.y + (has_alpha ? size.y / 2 : 0);
        for (std::size_t i = 1; i < colors.size(); ++i) {
            const float right = corner.x + step * static_cast<float>(i);
            ImGui::GetWindowDrawList()->AddRectFilledMultiColor(
                {right - step, top}, {right, top + size.y / 2}, at(i - 1), at(i), at(i), at(i - 1));
        }
    }
}

/// A range or a vector.
bool fits_a_line(const Knob& knob) {
    return !knob.parts.empty() && knob.parts.size() <= most_in_a_line && knob.is_list &&
           std::ranges::all_of(knob.parts, [](const Knob& part) {
               return part.kind == Knob::Kind::number || part.kind == Knob::Kind::whole;
           });
}

void show_knobs(std::span<const Knob> knobs, Twist& twist);

void show_knob(const Knob& knob, Twist& twist) {
    const float label_width = std::clamp(ImGui::CalcTextSize(knob.label.c_str()).x + em(0.6F),
                                         std::max(em(7.5F) - ImGui::GetCursorPosX(), em(1)), em(11));
    if (knob.kind != Knob::Kind::group) {
        label(knob.label, label_width);
        show_control(knob, twist);
    } else if (fits_a_line(knob)) {
        label(knob.label, label_width);
        const float gap = em(0.2F);
        const float width =
            (ImGui::GetContentRegionAvail().x + gap) / static_cast<float>(knob.parts.size()) - gap;
        for (const Knob& part : knob.parts) {
            ImGui::PushID(static_cast<int>(&part - knob.parts.data()));
            ImGui::SetNextItemWidth(width);
            show_control(part, twist);
            ImGui::PopID();
            ImGui::SameLine(0, gap);
        }
        ImGui::NewLine();
    } else {
        // A curve's plot stands for its keys, and other emitters would bury this one.
        const bool is_curve = !knob.plot.empty() || !knob.gradient.empty();
        const bool is_open = !is_curve && !knob.label.ends_with("emitters");
        const std::string title = fitted(knob.label, ImGui::GetContentRegionAvail().x - em(2));
        const bool shows_parts =
            ImGui::TreeNodeEx("group", is_open ? ImGuiTreeNodeFlags_DefaultOpen : 0, "%s", title.c_str());
        if (is_curve) {
            ImGui::SameLine(
                std::max(em(7.5F), ImGui::GetItemRectMax().x - ImGui::GetWindowPos().x + em(0.3F)));
        }
        if (!knob.plot.empty()) {
            plot(knob.plot, em(2.4F));
            hint(fmt::format("From {:.3g} to {:.3g}, along the curve", std::ranges::min(knob.plot),
                             std::ranges::max(knob.plot)));
        } else if (!knob.gradient.empty()) {
            show_gradient(knob.gradient);
        }
        if (shows_parts) {
            show_knobs(knob.parts, twist);
            ImGui::TreePop();
        }
    }
}

void show_knobs(std::span<const Knob> knobs, Twist& twist) {
    for (const Knob& knob : knobs) {
        ImGui::PushID(static_cast<int>(std::hash<std::string>()(knob.label)));
        show_knob(knob, twist);
        ImGui::PopID();
    }
}

std::optional<Offer> show_offers(std::span<const Offer> offers) {
    std::optional<Offer> taken;
    for (std::size_t i = 0; i < offers.size(); ++i) {
        const Offer& offer = offers[i];
        if (i == 0 || offer.inherited != offers[i - 1].inherited) {
            heading(offer.inherited ? "Inherited: click one to change it"
                                    : "Defaults: click one to change it");
        }
        if (choice(static_cast<int>(i), offer.key, fitted(offer.value, em(12)), false)) {
            taken = offer;
        }
    }
    return taken;
}

void show_saving(Workshop& workshop, PanelMemory& memory) {
    const Draft& draft = workshop.draft();
    ImGui::BeginDisabled(!draft.edited() || draft.file().empty() || !workshop.is_sound());
    if (ImGui::Button("Save")) {
        workshop.save();
    }
    ImGui::EndDisabled();
    hint(draft.file().empty() ? "This effect has no file of its own; use Save as"
                              : "Write the changed values into the file, and keep the rest of it (Ctrl+S)");
    ImGui::SameLine();
    ImGui::BeginDisabled(!draft.edited());
    if (ImGui::Button("Revert")) {
        workshop.revert();
    }
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (ImGui::Button("Save as...")) {
        memory.copy_name = workshop.name_for_copy().string();
        ImGui::OpenPopup("copy");
    }
    if (ImGui::IsPopupOpen("copy")) {
        ImGui::SetNextWindowPos({ImGui::GetWindowPos().x + em(0.5F), ImGui::GetCursorScreenPos().y});
    }
    if (ImGui::BeginPopup("copy")) {
        ImGui::TextUnformatted("The name of a new file");
        if (ImGui::IsWindowAppearing()) {
            ImGui::SetKeyboardFocusHere();
        }
        ImGui::SetNextItemWidth(em(20));
        const bool entered =
            ImGui::InputText("##name", &memory.copy_name, ImGuiInputTextFlags_EnterReturnsTrue);
        if (ImGui::Button("Save") || entered) {
            workshop.save_as(memory.copy_name);
            ImGui::CloseCurrentPopup();
        }
        ImGui::SameLine();
        if (ImGui::Button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape)) {
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndPopup();
    }
}

void show_animations(Workshop& workshop) {
    heading(workshop.animations().empty() ? "It has no animations." : "Animations: click one, or press N");
    std::optional<std::string> wanted;
    int id = 0;
    for (const std::string& name : workshop.animations()) {
        wanted = choice(++id, name, "", name == workshop.animation()) ? name : wanted;
    }
    if (wanted) {
        workshop.animate(*wanted);
    }
}

} // namespace

void show_tuning(Workshop& workshop, PanelMemory& memory, const Area& area) {
    const Panel panel("tuning", area);
    const Specimen& specimen = workshop.chosen();
    line(specimen.name + (workshop.draft().edited() ? " (changed)" : ""), ink::accent);
    line(specimen.file.empty() ? "built in" : specimen.file.string(), ink::label);
    if (specimen.is_model) {
        show_animations(workshop);
        return;
    }
    show_saving(workshop, memory);
    ImGui::Separator();

    Twist twist;
    ImGui::BeginChild(static_cast<ImGuiID>(std::hash<std::string>()(specimen.name) | 1));
    show_knobs(workshop.knobs().fields, twist);
    const std::optional<Offer> offer = show_offers(workshop.knobs().offers);
    ImGui::EndChild();
    if (twist) {
        workshop.replace(twist->first, twist->second);
    } else if (offer) {
        workshop.add(*offer);
    }
}

} // namespace sparkwire
