function Add-Item {
    param($item)
}
