<template><b>price</b></template>
