class Priced {
    [int] Total() { return 0 }
}

class Cart : Priced { # expect: inherits:Priced=Priced
    [int] $Count

    [void] Add([string] $item) {
        $this.total() # expect: total=Priced.Total
    }
}

# Adds an item.
function Add-Item([Cart] $cart, $item) {
    $cart.Add($item) # expect: Add=Cart.Add
    Write-Host "added" # expect: Write-Host=external
}
