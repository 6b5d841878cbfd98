#import "Cart.h"

static int clamp(int count) { return 0; }

@implementation Invoice
- (int)total { return 1; }
@end

@implementation Cart (Gifts)
- (void)wrap:(Invoice *)invoice { [invoice total]; } // expect: total=Invoice.total
@end

int main(void) {
    Cart *cart = [[Cart alloc] init]; // expect: alloc=::Cart
    [[cart add:@"tea" count:2] wrap:nil]; // expect: add=Cart.add wrap=Cart.wrap
    return clamp(1); // expect: clamp=main.m::clamp
}
