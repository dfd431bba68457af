// Spends its time in templates from system headers.
#include "spin.h"

#include <algorithm>
#include <vector>

namespace shop {
template <typename Item> class Sorter {
    std::vector<Item> items = std::vector<Item>(20000);
    unsigned state = 1;

  public:
    void sort() {
        for (Item &item : items) item = static_cast<Item>(state = state * 69069 + 1);
        std::sort(items.begin(), items.end());
    }
};
} // namespace shop

int main(int argc, char **argv) {
    shop::Sorter<int> sorter;
    for (double end = deadline(argc, argv); seconds_now() < end;) sorter.sort();
}
