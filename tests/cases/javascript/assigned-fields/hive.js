const LIMIT = 3;
class Hive {
  constructor() {
    this.frames = 0;
  }
  grow() {
    this.frames = LIMIT;
  }
}
class Box {
  constructor() {
    this.frames = [];
  }
}
module.exports = {
  Hive,
  Box,
  LIMIT,
  season: "spring",
};
