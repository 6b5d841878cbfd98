<script setup lang="ts">
defineProps<{
  poleHeight: number;
}>();
</script>

<template>{{ poleHeight }}</template>
