#import <Foundation/Foundation.h>

@protocol Priced
- (int)total;
@end

@interface Cart : NSObject <Priced> // expect: implements:Priced=Priced inherits:NSObject=external
@property (nonatomic) NSMutableArray *items;
@end

static int clamp(int count) { return count; }

@implementation Cart

/// Adds an item.
- (Cart *)add:(NSString *)item count:(int)count {
    clamp([self total]); // expect: clamp=Cart.m::clamp total=Cart.total
    return self;
}

- (int)total { return 0; }

@end
