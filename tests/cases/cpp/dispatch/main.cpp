#include <map>
#include <memory>
#include <vector>

#include "bell.hpp"

int peal(std::vector<std::unique_ptr<Bell>>& bells, const std::map<int, Gong*>& gongs, Handle<Buzzer> buzzer, const Bell& fixed) {
    int total = 0;
    for (auto& bell : bells) total += bell->ring(1);
    for (const auto& [size, gong] : gongs) total += gong->ring(size);
    total += gongs.find(1)->second->tone();
    total += fixed.tone();
    total += buzzer->ring(1);
    total += first(buzzer).ring(1);
    Gong exact(1);
    total += exact.ring(1);
    bells.push_back(std::make_unique<Chime>(2));
    Louder louder;
    return louder(total);
}
