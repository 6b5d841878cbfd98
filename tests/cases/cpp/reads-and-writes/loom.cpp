#include <array>
#include <memory>
#include <string>

namespace weave {
constexpr int kWidth = 8;
enum class Twist { Left, Right };
struct Thread { int length; std::string colour; };
struct Cloth { int length; };
class Frame {
 protected:
  int length = 0;
};
class Loom : Frame {
 public:
  explicit Loom(Twist twist) : twist_(twist) {}
  void Feed(std::unique_ptr<Thread> thread) {
    length += thread->length;
    thread->colour = "red";
    Cloth cloth = {.length = kWidth};
    twist_ = Twist::Right;
    std::array<int, kWidth> rows;
  }
 private:
  Twist twist_;
};
}
