function answer = isprop(properties, name)
    % AdditionalProperties is a struct here.
    answer = isfield(properties, name);
end
