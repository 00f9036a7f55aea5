#include <glog/logging.h>

#include <vector>

int Extent(const std::vector<int>& shape, size_t axis) {
  CHECK(!shape.empty()) << "A scalar has no axes to measure";
  CHECK_LT(axis, shape.size());
  return shape[axis];
}
