#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/integers.h"

namespace hotline {

// The hash tables to use. Insertion moves their elements, and they iterate in no useful order.
// A key of our own provides `operator==` and a `hash_value` function.
template <typename Key, typename Value>
using FlatMap = boost::unordered_flat_map<Key, Value>;

template <typename Key>
using FlatSet = boost::unordered_flat_set<Key>;

}  // namespace hotline
