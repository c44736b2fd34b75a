#pragma once

#include <map>
#include <string>
#include <string_view>

#include "io/lower_case.hpp"

namespace pointcl::io {

/// One key for "gps_time", PDAL's "GpsTime" and CloudCompare's "scalar_Gps_Time".
inline std::string field_key(const std::string& name) {
    static const std::map<std::string, std::string> synonyms{
        {"r", "red"},
        {"g", "green"},
        {"b", "blue"},
        {"diffusered", "red"},
        {"diffusegreen", "green"},
        {"diffuseblue", "blue"},
        {"infrared", "nir"},
        {"nearinfrared", "nir"},
        {"class", "classification"},
        {"scanchannel", "scannerchannel"},
        {"scandirection", "scandirectionflag"},
        {"flightlineedge", "edgeofflightline"},
        {"syntheticflag", "synthetic"},
        {"keypointflag", "keypoint"},
        {"withheldflag", "withheld"},
        {"overlapflag", "overlap"},
    };
    std::string key = lower_case(name);
    if (key.starts_with("scalar_")) key.erase(0, std::string_view("scalar_").size());
    std::erase_if(key, [](char letter) { return letter == '_' || letter == ' ' || letter == '-'; });
    const auto synonym = synonyms.find(key);
    return synonym == synonyms.end() ? key : synonym->second;
}

}  // namespace pointcl::io
