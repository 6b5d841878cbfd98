<script lang="ts">
  import { Kite } from "./kite";
  import New from "./New.svelte";
  import Old from "./Old.svelte";

  let kites: Kite[] = [];
  let tail = 1;
  function tug() {}
</script>

{#each kites as kite, tug (kite)}
  <p class="a {kite.rise()}">it's {tug()}</p>
{/each}
{#if tail > 1}{tug()}{:else if tail}{/if}
<Old tail={2} />
<New tail={3} />
<input bind:value={tail} />
