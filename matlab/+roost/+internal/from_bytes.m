function texts = from_bytes(texts)
    % Parts of a file of code, whose chars are its bytes, as text.
    texts = cellfun(@(each) roost.internal.utf8(uint8(each)), texts, 'UniformOutput', false);
end
