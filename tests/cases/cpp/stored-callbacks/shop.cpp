#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

void open_shop(int hour) {}
void close_shop(int hour) {}
void sweep(int hour) {}
void count_till(int hour) {}
bool cheaper(int one, int other) { return one < other; }

struct Chore { const char* name; void (*run)(int); };
static const Chore kChores[] = {{"sweep", sweep}};
static std::map<std::string, void (*)(int)> handlers = {{"open", open_shop}, {"close", close_shop}};

class Bell {
 public:
  void Listen(std::function<void(int)> listener) { listeners_.push_back(listener); }
  void Ring() {
    for (auto& listener : listeners_) listener(1);
  }
 private:
  std::vector<std::function<void(int)>> listeners_;
};

void day(Bell& bell, std::vector<int>& prices) {
  kChores[0].run(9);
  handlers["open"](9);
  bell.Listen(count_till);
  std::sort(prices.begin(), prices.end(), cheaper);
}
