// Loads a capture, sets its inputs, replays it and prints its outputs, on the CPU or CUDA.
//
//     c++ replay.cpp $(pkg-config --cflags --libs wrp) -o replay
//     ./replay step.wrp cpu x=1,2,3 y
//
// NAME=VALUES sets a binding, repeating the values until it is full, and NAME prints one after the launch. Warp's files
// do not say what a binding holds, so this program takes each to be floats.
#include <wrp.h>

#include <cstdio>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Device = std::unique_ptr<wrp_device, decltype(&wrp_device_release)>;
using Graph = std::unique_ptr<wrp_graph, decltype(&wrp_graph_release)>;

// Calls a function of wrp.h, whose last parameter is the error.
template <typename Function, typename... Arguments> void must(Function function, Arguments... arguments) {
    wrp_error err;
    if (function(arguments..., &err) != WRP_OK) throw std::runtime_error(err.message);
}

Graph load(const char *path, const char *device_name) {
    wrp_device_options options{};
    options.struct_size = sizeof options;
    options.name = device_name;
    wrp_device *opened = nullptr;
    must(wrp_device_open, &options, &opened);
    const Device device(opened, wrp_device_release); // the graph keeps a reference of its own
    wrp_graph *loaded = nullptr;
    must(wrp_graph_load, device.get(), path, &loaded);
    return {loaded, wrp_graph_release};
}

std::vector<float> floats_for(const Graph &graph, const std::string &name) {
    wrp_binding_info info{};
    info.struct_size = sizeof info;
    must(wrp_graph_binding, graph.get(), name.c_str(), &info);
    if (info.type != WRP_NO_TYPE && info.type != WRP_F32)
        throw std::runtime_error("'" + name + "' holds " + wrp_type_name(info.type) + ", not floats");
    return std::vector<float>(info.size / sizeof(float));
}

void set(const Graph &graph, const std::string &name, const std::string &list) {
    std::vector<float> given, values = floats_for(graph, name);
    std::istringstream words(list + ",");
    for (std::string word; std::getline(words, word, ',');) {
        std::istringstream number(word);
        given.emplace_back();
        if (!(number >> given.back()) || !number.eof()) throw std::runtime_error("'" + word + "' is not a number");
    }
    if (given.size() > values.size()) throw std::runtime_error("there are too many values for '" + name + "'");
    for (size_t i = 0; i < values.size(); i++) values[i] = given[i % given.size()];
    must(wrp_graph_set, graph.get(), name.c_str(), values.data(), values.size() * sizeof(float));
}

// Getting a binding waits for the launch, and on a GPU it is what reports a failure.
void print(const Graph &graph, const std::string &name) {
    std::vector<float> values = floats_for(graph, name);
    must(wrp_graph_get, graph.get(), name.c_str(), values.data(), values.size() * sizeof(float));
    std::printf("%s =", name.c_str());
    for (const float value : values) std::printf(" %.9g", static_cast<double>(value));
    std::printf("\n");
}

} // namespace

int main(int argc, char **argv) try {
    if (argc < 4) {
        std::fputs("usage: replay CAPTURE cpu|cuda [INPUT=VALUE,...]... OUTPUT...\n", stderr);
        return 2;
    }
    const Graph graph = load(argv[1], argv[2]);
    std::vector<std::string> outputs;
    for (const std::string &word : std::vector<std::string>(argv + 3, argv + argc)) {
        const size_t cut = word.find('=');
        if (cut == std::string::npos)
            outputs.push_back(word);
        else
            set(graph, word.substr(0, cut), word.substr(cut + 1));
    }
    must(wrp_graph_launch, graph.get(), nullptr);
    for (const std::string &name : outputs) print(graph, name);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "replay: %s\n", error.what());
    return 1;
}
