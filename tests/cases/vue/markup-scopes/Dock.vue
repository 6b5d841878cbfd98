<script setup lang="ts">
import { ref } from "vue";
import Flag from "./Flag.vue";
import { Boat, useDock } from "./store";

const dock = useDock();
const boats = ref<Boat[]>([]);
const note = ref("");
function wave() {}
</script>

<template>
  <p v-for="(boat, index) in boats" :key="index" @click="boat.moor(); dock.count()" />
  <Flag :pole-height="dock.berths" v-slot="{ wave }">
    {{ wave() }}
  </Flag>
  <input v-model="note" :title="{ a: wave() }.a">
</template>
