<script>
  export let tail;
</script>
