function text = double_report(failure)
    % An uncaught error: where it was raised, its message, a paragraph for each caller, and its identifier.
    [message, identifier] = double_reword(failure);
    frames = failure.stack(strncmp({failure.stack.file}, ctfroot(), numel(ctfroot())));
    places = arrayfun(@(frame) sprintf('%s (line %d)', frame.name, frame.line), frames(:)', 'UniformOutput', false);
    builtin_name = regexp(message, '^(?:operator )?(\S+): (.*)', 'tokens', 'once');
    if strncmp(identifier, 'Octave:', 7) && ~isempty(builtin_name)
        message = sprintf('Error using %s\n%s', builtin_name{:});
    elseif ~strcmp(identifier, 'MATLAB:UndefinedFunction') && ~isempty(places)
        message = sprintf('Error using %s\n%s', places{1}, message);
        places(1) = [];
    end
    callers = cellfun(@(place) ['Error in ' place], places, 'UniformOutput', false);
    text = strjoin([{message}, callers, {identifier}], sprintf('\n\n'));
end
