package Legacy;

sub add { return 1 }
sub check { return 0 }

1;
