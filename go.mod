module splinter

go 1.26
