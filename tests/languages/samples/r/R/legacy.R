check <- function(x) TRUE

filter <- function(x) x
