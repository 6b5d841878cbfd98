<script lang="ts">
  let { tail }: { tail: number } = $props();
</script>
