<template>
  <price-tag title="café" @click="buy" />
  <p>{{ label() }}</p>
</template>

<!-- <script>function label() {}</script> -->
<script setup lang="ts" generic="T extends Array<string>">
import PriceTag from "./PriceTag.vue";
import { label } from "@/format";

function buy(): string {
  return label();
}
</script>
