. "$PSScriptRoot/lib/Cart.ps1" # expect: import:Cart.ps1=lib/Cart.ps1
Import-Module Pester

$cart = [Cart]::new() # expect: new=::Cart
add-item $cart "tea" # expect: add-item=Cart.ps1::Add-Item
$cart.Total() # expect: Total=Priced.Total
