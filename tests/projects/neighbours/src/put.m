function put(file, text)
    stream = fopen(file, 'w');
    if stream >= 0
        fprintf(stream, '%s', text);
        fclose(stream);
    end
end
