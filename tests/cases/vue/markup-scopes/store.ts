import { defineStore } from "pinia";

export class Boat {
  moor() {}
}
export class Raft {
  moor() {}
}
export const useDock = defineStore("dock", {
  state: () => ({
    berths: 2,
  }),
  actions: {
    clear() {
      this.count();
    },
    count() {
      return this.berths;
    },
  },
});
export const useYard = defineStore("yard", { actions: { count() {} } });
