module turnstile

go 1.22
