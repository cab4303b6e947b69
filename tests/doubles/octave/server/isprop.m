function answer = isprop(object, name)
    % AdditionalProperties is a struct here.
    if isstruct(object)
        answer = isfield(object, name);
    else
        answer = any(strcmp(properties(object), name));
    end
end
