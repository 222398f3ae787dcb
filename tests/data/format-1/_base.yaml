model: pocket
output: {size: 96x48}
