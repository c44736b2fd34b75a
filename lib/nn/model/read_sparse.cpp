#include <algorithm>
#include <map>

#include "nn/graph/builder.hpp"
#include "nn/model/architectures.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/model/sparse_input.hpp"
#include "nn/model/sparse_tensors.hpp"

namespace pointcl::nn {
namespace {

enum class Type {
    convolution,
    submanifold,
    linear,
    inverse,
    max_pool,
    fractional_pool,
    batch_norm,
    relu,
    add,
    join,
    output
};

const std::vector<std::string_view> type_names{
    "convolution", "submanifold", "linear", "inverse", "max_pool", "fractional_pool",
    "batch_norm",  "relu",        "add",    "join",    "output"};

/// What each type takes, beyond the keys of all.
const std::map<Type, std::vector<std::string_view>> own_keys{
    {Type::convolution, {"channels", "layout", "size", "stride", "padding", "dilation", "sites"}},
    {Type::submanifold, {"channels", "layout", "size", "dilation"}},
    {Type::linear, {"channels", "layout"}},
    {Type::inverse, {"channels", "layout", "size", "stride", "padding", "dilation"}},
    {Type::max_pool, {"size", "stride", "padding", "dilation", "sites"}},
    {Type::fractional_pool, {"output_size"}},
    {Type::relu, {"slope"}}};

bool is_unit(const PerAxis& values) {
    return std::ranges::all_of(values, [](int value) { return value == 1; });
}

/// Turns the entries of a description into layers.
class LayerReader {
public:
    LayerReader(Checkpoint& checkpoint, GraphBuilder& builder, Layout layout, double eps)
        : checkpoint_(checkpoint), builder_(builder), layout_(layout), eps_(eps) {}

    void read(const Value& entry, std::size_t number) {
        const std::optional<Value> given = entry.find("name");
        // No module of a checkpoint is called so.
        const std::string name = given ? given->name() : fmt::format("#{}", number);
        in_layer(in_quotes(name), [&] {
            const auto type = entry.at("type").choice<Type>(type_names);
            std::vector<std::string_view> keys{"type", "name", "from", "norm", "eps", "add", "relu"};
            if (own_keys.contains(type))
                keys.insert(keys.end(), own_keys.at(type).begin(), own_keys.at(type).end());
            entry.require_keys_among(keys);
            read_layer(entry, type, name);
            read_sequel(entry, name);
        });
        values_[name] = builder_.last();
    }

private:
    [[nodiscard]] std::size_t value_of(const Value& name) const {
        const auto found = values_.find(name.text());
        if (found == values_.end()) name.refuse("'input' or the name of an earlier layer");
        return found->second;
    }

    [[nodiscard]] std::vector<std::size_t> inputs_of(const Value& entry) const {
        std::vector<std::size_t> inputs;
        for (const Value& name : entry.at("from").items()) inputs.push_back(value_of(name));
        return inputs;
    }

    void read_layer(const Value& entry, Type type, const std::string& name) {
        if (type == Type::add) return builder_.add(name, inputs_of(entry));
        if (type == Type::join) return builder_.join(name, inputs_of(entry));
        const std::size_t input = entry.find("from") ? value_of(entry.at("from")) : builder_.last();
        switch (type) {
            case Type::max_pool:
                return builder_.max_pool(name, input, filter_of(entry, type, input));
            case Type::fractional_pool:
                return builder_.fractional_pool(name, input, entry.at("output_size").integers(1, 1 << 30));
            case Type::batch_norm:
                return read_norm(entry, name, input);
            case Type::relu:
                return builder_.activation(
                    name, input,
                    entry.find("slope") ? static_cast<float>(entry.at("slope").number(0, 1)) : 0);
            case Type::output:
                return builder_.output(name, input);
            default:
                return read_convolution(entry, type, name, input);
        }
    }

    /// The batch norm, the sum and the activation that an entry may carry.
    void read_sequel(const Value& entry, const std::string& name) {
        if (const auto norm = entry.find("norm")) read_norm(entry, norm->name(), builder_.last());
        if (const auto other = entry.find("add"))
            builder_.add(name + ":add", {builder_.last(), value_of(*other)});
        if (const auto relu = entry.find("relu"); relu && relu->json() != false)
            builder_.activation(name + ":relu", builder_.last(), slope_of(*relu));
    }

    /// Whoever writes 1 or 0 here means true or false, and as slopes they would do the opposite.
    static float slope_of(const Value& relu) {
        if (relu.json() == true) return 0;
        const double slope = relu.json().is_number() ? relu.json().get<double>() : 0;
        if (slope <= 0 || slope >= 1) relu.refuse("true, false or a slope above 0 and below 1");
        return static_cast<float>(slope);
    }

    void read_norm(const Value& entry, const std::string& name, std::size_t input) {
        const double eps = entry.find("eps") ? entry.at("eps").number(1e-30, 1) : eps_;
        read_batch_norm(checkpoint_, builder_.batch_norm(name, input, static_cast<float>(eps)));
    }

    [[nodiscard]] Filter filter_of(const Value& entry, Type type, std::size_t input) const {
        Filter filter = type == Type::inverse ? builder_.filter_behind(input) : Filter{};
        const auto read = [&](const char* key, PerAxis& values, int least) {
            if (const auto given = entry.find(key)) values = given->integers(least, GraphBuilder::max_extent);
            values = builder_.spread(values, key);
        };
        if (type == Type::linear) filter.size = {1};
        if (type == Type::submanifold) filter.sites = OutputSites::submanifold;
        read("size", filter.size, 1);
        if (type == Type::max_pool) filter.stride = filter.size;
        read("stride", filter.stride, 1);
        read("padding", filter.padding, 0);
        read("dilation", filter.dilation, 1);
        if (const auto sites = entry.find("sites"))
            filter.sites = sites->choice<OutputSites>({"reached", "submanifold", "floored"});
        if (layout_ != Layout::minkowski) return filter;

        if (entry.find("padding") || entry.find("sites"))
            fail(ErrorCode::invalid_data,
                 "MinkowskiEngine's layers have no padding, and choose their own sites");
        filter.sites = is_unit(filter.stride) ? OutputSites::submanifold : OutputSites::floored;
        for (std::size_t axis = 0; axis < filter.size.size(); ++axis) {
            const bool is_centred = filter.size[axis] % 2 == 1;
            if (filter.sites == OutputSites::floored) {
                filter.padding[axis] = is_centred ? filter.size[axis] / 2 * filter.dilation[axis] : 0;
            } else if (!is_centred && type == Type::max_pool) {
                fail(ErrorCode::unsupported,
                     "MinkowskiEngine's pooling of an even size needs a stride over 1");
            }
        }
        return filter;
    }

    void read_convolution(const Value& entry, Type type, const std::string& name, std::size_t input) {
        Filter filter = filter_of(entry, type, input);
        const Layout layout =
            entry.find("layout") ? entry.at("layout").choice<Layout>(layout_names) : layout_;
        if (layout != Layout::pointcl && !is_unit(filter.size) && builder_.grid(0).lattice != Lattice::cubic)
            fail(ErrorCode::invalid_data, "only the layout pointcl has tetrahedral filters");
        const bool is_linear = type != Type::inverse && is_unit(filter.size) && is_unit(filter.stride);
        const StoredConvolution stored(checkpoint_, layout, name, filter.size, is_linear,
                                       builder_.channels(input));
        // An even kernel there runs from 0 to k - 1: the far half of a centred one, whose other taps are 0.
        if (layout == Layout::minkowski && filter.sites == OutputSites::submanifold)
            for (int& side : filter.size) side = side % 2 ? side : 2 * side - 1;

        const std::optional<Value> given = entry.find("channels");
        const std::size_t channels = given ? given->whole<std::size_t>(1, max_width) : stored.outputs();
        GraphBuilder::Layer& layer = type == Type::inverse
                                         ? builder_.inverse(name, input, filter, channels)
                                         : builder_.convolution(name, input, filter, channels);
        stored.read(layer, filter.size, builder_.taps(layer));
    }

    Checkpoint& checkpoint_;
    GraphBuilder& builder_;
    Layout layout_;
    double eps_;
    std::map<std::string, std::size_t> values_{{"input", 0}};
};

void name_classes(ModelInfo& info, const SparseGraph::Layer& last, const Metadata& metadata) {
    if (!info.values.empty() && info.task == Task::classification)
        fail(ErrorCode::invalid_data, "metadata: sparse.values is only for segmenters");
    info.classes = metadata.classes;
    if (info.classes.empty()) {
        do {
            info.classes.push_back(std::to_string(info.classes.size()));
        } while (info.values.size() + info.classes.size() < last.channels);
    }
    if (info.values.size() + info.classes.size() != last.channels)
        fail(ErrorCode::invalid_data,
             "layer {}: it has {} outputs, and the metadata needs {} values and {} classes",
             in_quotes(last.name), last.channels, info.values.size(), info.classes.size());
    const std::size_t codes = info.sparse->codes.size();
    if (codes > 0 && codes != info.classes.size())
        fail(ErrorCode::invalid_data, "metadata: sparse.codes has {} entries for {} classes", codes,
             info.classes.size());
}

}  // namespace

Model read_sparse(Safetensors& file, const Metadata& metadata) {
    const Json json = parse_object(*metadata.sparse, "metadata: sparse");
    const Value description(json, "sparse");
    description.require_keys_among(
        {"layout", "prefix", "input", "ground_state", "layers", "values", "codes"});
    ModelInfo info = read_sparse_info(description);

    const double eps = metadata.batch_norm_eps.value_or(default_batch_norm_eps);
    Checkpoint checkpoint(file, description.find("prefix") ? description.at("prefix").text() : "", eps);
    GraphBuilder builder(info.sparse->grid, info.input_channels,
                         description.find("ground_state") && description.at("ground_state").flag());
    info.sparse->grid = builder.grid(0);
    LayerReader reader(checkpoint, builder, description.at("layout").choice<Layout>(layout_names), eps);
    std::size_t number = 0;
    for (const Value& entry : description.at("layers").items()) reader.read(entry, ++number);

    SparseGraph graph = std::move(builder).finish();
    checkpoint.require_all_used();
    info.task = task_of(graph);
    name_classes(info, graph.layers.back(), metadata);
    return sparse_model(std::move(info), std::move(graph));
}

}  // namespace pointcl::nn
