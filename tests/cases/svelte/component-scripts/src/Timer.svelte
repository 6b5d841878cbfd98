<script context="module">
  export function reset() {}
</script>

<script>
  import { tick } from "$lib/clock.js";

  function start() {
    tick();
  }
</script>

<button on:click={start}>start</button>
