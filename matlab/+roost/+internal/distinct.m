function texts = distinct(texts)
    texts = reshape(unique([cell(1, 0), reshape(texts, 1, [])]), 1, []);
end
